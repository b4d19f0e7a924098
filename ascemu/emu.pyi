from emu import *
