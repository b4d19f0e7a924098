from importlib import import_module

import_module("ascemu.tools.cli").main()
