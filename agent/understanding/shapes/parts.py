"""The names of the trained part and of its file."""

SHAPES_PART = "shapes"
NETWORK = "shapes.onnx"
