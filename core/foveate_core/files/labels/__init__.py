"""Labels from other tools: masks, outlines and whole projects."""
