"""Prometheus' text format."""

from typing import Iterator, Mapping, Union


def gauge(name: str, meaning: str, values: Union[float, Mapping[str, float]], label: str = "") -> Iterator[str]:
    yield f"# HELP neutron_ovs_{name} {meaning}"
    yield f"# TYPE neutron_ovs_{name} {'counter' if name.endswith('_total') else 'gauge'}"
    if isinstance(values, Mapping):
        yield from (f'neutron_ovs_{name}{{{label}="{key}"}} {int(value)}' for key, value in values.items())
    else:
        yield f"neutron_ovs_{name} {int(values)}"
