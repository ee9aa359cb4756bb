# Parrot has this file, with no constants in it.
