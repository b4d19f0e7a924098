"""The language server. This file imports nothing, so that `worker` starts without pygls."""
