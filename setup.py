"""Python 3.6 comes with a pip that needs this file. The settings are in setup.cfg."""

import setuptools

setuptools.setup()
