"""From an ONNX file to a graph of the C++ library, which does all fusing, layout and planning."""
