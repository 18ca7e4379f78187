/* picture_probe FILE...: for each, a line "WIDTH HEIGHT" and its RGBA pixels, or a line "! CAUSE".
 */
#include <grabar/file.h>
#include <grabar/image.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        gr_error err;
        gr_bytes file;
        gr_image image = {0};
        if (gr_file_read(&file, argv[i], SIZE_MAX, &err) < 0 ||
            gr_image_decode(&image, file.data, file.size, 4, &err) < 0) {
            printf("! %s\n", err.message);
        } else {
            printf("%d %d\n", image.width, image.height);
            fwrite(image.pixels, 1, gr_image_bytes(&image), stdout);
        }
        gr_image_free(&image);
        gr_bytes_free(&file);
    }
    return fclose(stdout) != 0;
}
