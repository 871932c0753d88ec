"""`python -m lab` gets this machine ready: an engine and the image."""

from . import engine, images

engine.ensure_running()
images.build("node")
