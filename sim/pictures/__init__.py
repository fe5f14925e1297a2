"""Pictures of a run. `styles` and `marks` say what a timeline shows, for notebooks and reports alike, and need no
plotting library. The other modules paint with matplotlib."""
