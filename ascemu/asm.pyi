from asm import *
