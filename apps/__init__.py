import os

# Or onnxruntime starts a thread that reports to its makers. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
