<?xml version="1.0"?><opencv_storage><K type_id="opencv-matrix"><rows>3</rows><data>50 0 32 0 50 16 0 0 1</data></K><image_size>64 32</image_size></opencv_storage>
@@a
{}
