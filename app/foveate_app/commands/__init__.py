"""Every command of the window, with its key and its rule for being enabled, menu by menu."""
