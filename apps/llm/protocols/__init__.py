"""One module for each way of speaking to a model, all with the same four names.

`translate` turns a request in OpenAI's chat shape into the protocol's own, and `IGNORED` names the
parameters that it leaves out. `complete` and `stream` send it and answer in OpenAI's chat shape.
"""
