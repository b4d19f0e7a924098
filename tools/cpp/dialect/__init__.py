"""The vendor's dialect of C++ as text: reading it, and turning it into plain C++."""
