"""Stand-ins for the vendor's toolkit, under which a project's own scripts build and run.

| module | job |
| --- | --- |
| `home` | lays out the stand-ins, from `cmake/` and `torch_npu/`, and gives the environment that leads to them |
| `flags`, `driver` | `bisheng`: its command line, and the objects that it makes |
| `device_code` | what those objects carry for the cores, and the programs that are linked from it |
| `server`, `guest`, `tensors` | the emulator's side: the command, one of its processes, and torch's memory |
"""
