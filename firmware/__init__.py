"""The appliance: cameras, pins, screens, web page, roll log, settings and command line."""

import os

# Without this, a webcam can take minutes to open on Windows. It must be set before OpenCV is first imported.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
