#include <grabar/geom.h>

gr_camera gr_camera_make(int width, int height, float field_of_view)
{
    float focal = (float)GR_MAX(width, height) / (2 * tanf(field_of_view / 2));
    return (gr_camera){
        width, height, focal, focal, (float)(width - 1) / 2, (float)(height - 1) / 2};
}
