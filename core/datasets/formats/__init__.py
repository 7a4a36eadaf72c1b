"""Other tools' label files. Each reader gives an `Entry`, or the fault, for every photo."""
