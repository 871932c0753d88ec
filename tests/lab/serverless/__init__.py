"""A host whose agent is Neutron's own, and whose server is a JSON file. It starts in seconds, with any settings."""
