"""What the operator's choices hold back."""

from .scene import ACTION, HELD, NO_ACTION, leave_flows, provokes


@provokes(HELD, NO_ACTION)
def spared(host, vm):
    leave_flows(host, vm)
    return {"spare": [vm.mac]}


@provokes(HELD, ACTION)
def kind_not_chosen(host, vm):
    leave_flows(host, vm)
    return {"kinds": ["row"]}


@provokes(HELD, ACTION)
def not_approved(host, vm):
    leave_flows(host, vm)
    return {"approved": []}
