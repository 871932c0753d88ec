"""Which libvirt domain, if any, a row belongs to."""

from typing import Optional

from .._core.finding import Why, why
from .._core.snapshot import Domain, Evidence, Row


class Owners:
    def __init__(self, evidence: Evidence) -> None:
        self.error = evidence.libvirt_error
        self._by_uuid = {domain.uuid: domain for domain in evidence.domains}
        self._by_claim = {claim: domain for domain in evidence.domains for claim in domain.claims}

    def _claimant(self, row: Row) -> Optional[Domain]:
        # With a hybrid plug the domain has the tap and the qbr bridge, and br-int has the qvo.
        names = (row.name, "tap" + row.name[3:], "qbr" + row.name[3:], row.port_id, row.mac)
        return next((self._by_claim[name.lower()] for name in names if name.lower() in self._by_claim), None)

    def objection(self, row: Row) -> Optional[Why]:
        """Why libvirt stands against calling this row an orphan."""
        if self.error:
            return why("libvirt_unavailable", error=self.error)
        claimant = self._claimant(row)
        domain = claimant or self._by_uuid.get(row.instance_id.lower())
        if domain is None:
            return None
        if domain.running is None:
            return why("vm_defined", domain=domain.name)
        if not domain.running:
            return why("vm_stopped", domain=domain.name)
        return why("vm_without_device" if claimant else "vm_on_host", domain=domain.name, name=row.name)
