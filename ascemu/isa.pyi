from isa import *
