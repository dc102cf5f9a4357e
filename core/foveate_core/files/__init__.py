"""Images, masks, exports and the project file on disk."""

import logging

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its problems are raised instead
