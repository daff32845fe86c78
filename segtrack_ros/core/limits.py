"""Input past these limits is refused."""

from segtrack_ros.core.errors import InputError

MIN_IMAGE_SIDE = 16
MAX_IMAGE_SIDE = 8192
MAX_OBJECTS = 32
MAX_OBJECT_ID = 255


def check_image_size(width: int, height: int) -> None:
    if min(width, height) < MIN_IMAGE_SIDE or max(width, height) > MAX_IMAGE_SIDE:
        raise InputError(
            f"the image is {width}x{height}; each side must be {MIN_IMAGE_SIDE} to {MAX_IMAGE_SIDE} pixels"
        )
