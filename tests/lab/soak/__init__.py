"""Random port events under a real agent with no server, while the watcher cleans. See docs/figures.md."""
