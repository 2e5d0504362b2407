"""What the command line asked of one run of the tower."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    check: str | None = None
    json: bool = False
    fast: bool = False
    port: int | None = None
    """None means the settings' port."""
    throws: int | None = None
    simulated: bool = False
    keep: bool = True
    """Write to the roll log on disk."""
    camera: str | None = None
    """None means the settings' camera, which the tower waits for. One named here must work from the start."""
    send: bool = False
    """Send simulated rolls to the services that are set up."""
    invite: bool = False
    """Share the page for this run only, and start with a code that pairs a phone."""
    choose_camera: bool = False
    """Start by choosing a webcam, and print a link that pairs a browser to do that with."""

    @property
    def sends(self) -> bool:
        return self.send or not self.simulated
