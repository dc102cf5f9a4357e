"""Image files as scripts and programs write them. Some give options for tifffile."""

import h5py
import numpy as np
import tifffile


def noise(shape, dtype="u2"):
    return np.random.default_rng(0).integers(1, 250, shape).astype(dtype)


def save_h5(path, array, axes=None):
    with h5py.File(path, "w") as file:
        file["data"] = array
        if axes:
            file["data"].attrs["axes"] = axes


def imagej(unit, resolution, **more):
    description = f"ImageJ=1.54\nunit={unit}\n".encode()
    return {"description": description, "resolution": (resolution,) * 2, "metadata": None, **more}


def write_imagej(path, values, said, **more):
    tifffile.imwrite(path, values, description=f"ImageJ=1.54\n{said}\n", metadata=None, **more)
    return path


def vendor(*tags, **more):
    """With the print resolution that most of them write too."""
    extra = [(code, 2 if isinstance(v, str) else 7, len(v), v, True) for code, v in tags]
    return {"extratags": extra, "metadata": None, "resolution": (72, 72), **more}


def metaseries(**props):
    said = "".join(f'<prop id="{k}" type="string" value="{v}"/>' for k, v in props.items())
    said = f"<MetaData><PlaneInfo>{said}</PlaneInfo></MetaData>"
    return vendor(software="MetaSeries", description=said)


def metaseries_size(state, size):
    said = {"state": state, "units": "um", "x": size, "y": size}
    return metaseries(**{f"spatial-calibration-{key}": value for key, value in said.items()})
