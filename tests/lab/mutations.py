"""Deliberately wrong shapes, as arguments of `Host.mutated`."""

_READS_IN_PORT = "        ofport = flow.in_port\n"


def _misreading_its_port(role):
    return "_model/shapes.py", _READS_IN_PORT, f"{_READS_IN_PORT}        ofport += 1000 * (shape.role == {role})\n"


# Port 10's traffic is copied to port 12, which has left.
MIRROR = "table=0,priority=20,in_port=10,actions=NORMAL,output:12"
WRONG_SHAPES = {
    "a live port's entry flow": _misreading_its_port("ENTRY"),
    "a flow that all ports need": _misreading_its_port("DROP"),
    "a mirror taken for its target's": (
        "_model/shapes.py",
        "SHAPES = (\n",
        'SHAPES = (\n    Shape("wrong", [0], [20], OUTPUT, _NUMBER, "in_port"),\n',
    ),
}
