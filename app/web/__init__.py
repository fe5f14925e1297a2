"""The web page. Only `door` and `serving` are imported before its first visitor."""
