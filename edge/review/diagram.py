"""A court as the page and the report draw it."""

from edge.layouts import Court


def diagram(court: Court) -> dict[str, object]:
    return {
        "name": court.name,
        "size": (court.length_m, court.width_m),
        "lines": [line.round(2).tolist() for line in court.lines()],
        "landmarks": court.landmarks(),
    }
