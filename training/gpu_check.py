"""The last step of `make gpu`: checks that torch and FAISS both work on the GPUs."""

import sys

import numpy as np

from indices.vectors import VectorIndex, describe_devices, pack_vectors

_SIZE = 64


def faults() -> list[str]:
    import torch

    device, found = describe_devices()
    found += ["torch finds no GPU."] * (not torch.cuda.is_available())
    found += ["FAISS finds no GPU."] * (device == "cpu")
    vectors = np.eye(_SIZE, dtype=np.float32)
    if VectorIndex(pack_vectors(vectors)).search(vectors[-1], 1)[0].tolist() != [_SIZE - 1]:
        found.append(f"A FAISS search on {device} gave a wrong result.")
    return found


if __name__ == "__main__":
    if problems := faults():
        sys.exit("\n".join(problems))
    print("torch and FAISS both use the GPU.")
