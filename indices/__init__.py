"""What is stored: times, facts, names, their vectors and the on-disk format."""

import os

# ONNX Runtime would otherwise report to its maker over the network. It reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
