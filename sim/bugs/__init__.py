from uberbot.actors.host import Parts


def parts_for(rules: str | None, plant: str | None) -> Parts:
    return Parts()
