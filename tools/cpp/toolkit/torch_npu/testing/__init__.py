"""The base of tests that were written for torch_npu."""
