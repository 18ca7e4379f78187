/* A worker in which Mesa draws the meshes of ready-made tuples: WIDTH HEIGHT THREADS SAMPLES.
 * As a tuple needs, hand and object are drawn apart, and colour and depth are read back for each.
 * Each thread has a context of its own. Shading is one lamp per vertex, with no textures. */
#include "../tuples.h"

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

static const char VERTEX_SHADER[] =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec3 normal;\n"
    "layout(location = 2) in vec3 color;\n"
    "uniform vec2 focal;\n"
    "out vec3 lit;\n"
    "void main() {\n"
    "    lit = color * (0.3 + 0.7 * max(-normal.z, 0.0));\n"
    "    gl_Position = vec4(position.xy * focal, position.z - 0.02, position.z);\n"
    "}\n";
static const char FRAGMENT_SHADER[] = "#version 330 core\n"
                                      "in vec3 lit;\n"
                                      "out vec4 pixel;\n"
                                      "void main() { pixel = vec4(lit, 1.0); }\n";

typedef struct {
    EGLContext context;
    GLuint drawn, resolved; /* framebuffers; the same one without antialiasing */
    GLint focal;
    gr_frame frame;
} canvas;

typedef struct {
    tuple_source source;
    int samples;
    EGLDisplay display;
    canvas *canvases;
    gr_camera cameras[BATCH];
    gr_mesh meshes[BATCH][2];
} peer;

static void check(bool ok, const char *step)
{
    gr_error err;
    gr_error_set(&err, "llvmpipe: %s failed", step);
    require(ok, &err);
}

static GLuint make_framebuffer(const tuple_source *source, int samples)
{
    static const GLenum formats[] = {GL_RGBA8, GL_DEPTH_COMPONENT32F};
    static const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT};
    GLuint framebuffer, buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, formats[i], source->width,
                                         source->height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, buffers[i]);
    }
    check(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE, "the framebuffer");
    return framebuffer;
}

static GLuint make_program(void)
{
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const char *text = i ? FRAGMENT_SHADER : VERTEX_SHADER;
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &text, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

static void bind_vertex_arrays(void)
{
    static const size_t offsets[] = {offsetof(gr_vertex, position), offsetof(gr_vertex, normal),
                                     offsetof(gr_vertex, color)};
    GLuint array, buffers[2];
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBindVertexBuffer(0, buffers[1], 0, sizeof(gr_vertex));
    for (GLuint i = 0; i < GR_COUNT(offsets); i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribFormat(i, 3, GL_FLOAT, GL_FALSE, (GLuint)offsets[i]);
        glVertexAttribBinding(i, 0);
    }
}

/* A pool's thread keeps its number, so its context stays current. */
static void open_canvas(canvas *out, const peer *self)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    eglBindAPI(EGL_OPENGL_API);
    out->context = eglCreateContext(self->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    check(out->context && eglMakeCurrent(self->display, NULL, NULL, out->context), "the context");
    check(strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"), "choosing the driver");
    out->resolved = make_framebuffer(&self->source, 0);
    out->drawn = self->samples > 1 ? make_framebuffer(&self->source, self->samples) : out->resolved;
    out->focal = glGetUniformLocation(make_program(), "focal");
    bind_vertex_arrays();
    glViewport(0, 0, self->source.width, self->source.height);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glFrontFace(GL_CW);
    gr_error err;
    require(gr_frame_new(&out->frame, self->source.width, self->source.height, &err) == 0, &err);
}

static void draw_mesh(const canvas *on, const gr_camera *camera, const gr_mesh *mesh)
{
    int width = camera->width, height = camera->height;
    glBindFramebuffer(GL_FRAMEBUFFER, on->drawn);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glUniform2f(on->focal, 2 * camera->fx / (float)width, 2 * camera->fy / (float)height);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * sizeof(gr_vertex)),
                 mesh->vertices, GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->triangle_count * sizeof(gr_triangle)),
                 mesh->triangles, GL_STREAM_DRAW);
    glDrawElements(GL_TRIANGLES, 3 * (GLsizei)mesh->triangle_count, GL_UNSIGNED_INT, NULL);
    if (on->drawn != on->resolved) {
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, on->resolved);
        glBlitFramebuffer(0, 0, width, height, 0, 0, width, height,
                          GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, on->resolved);
    }
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, on->frame.color.pixels);
    glReadPixels(0, 0, width, height, GL_DEPTH_COMPONENT, GL_FLOAT, on->frame.depth.values);
}

static void draw_tuple(void *context, int index, int thread)
{
    const peer *self = context;
    canvas *on = &self->canvases[thread];
    if (!on->context)
        open_canvas(on, self);
    for (int i = 0; i < 2; i++)
        draw_mesh(on, &self->cameras[index], &self->meshes[index][i]);
    if (glGetError() != GL_NO_ERROR)
        check(false, "drawing");
}

static void draw_batch(void *context)
{
    const peer *self = context;
    gr_pool_run(self->source.pool, BATCH, draw_tuple, context);
}

/* Keeps a tuple's meshes, and checks that Mesa's hand covers what ours does. */
static void keep_scene(peer *self, int index)
{
    gr_error err;
    gr_sample *sample = gr_sample_new("tuple", &err);
    require(sample && gr_synth_sample(self->source.workers[0], (uint64_t)index, sample, &err) == 0,
            &err);
    const gr_synth_scene *scene = gr_synth_last_scene(self->source.workers[0]);
    gr_pose still = gr_pose_at(gr_v3(0, 0, 0));
    self->cameras[index] = scene->camera;
    require(gr_mesh_place(&self->meshes[index][0], &scene->object, &still, &err) == 0 &&
                gr_mesh_place(&self->meshes[index][1], &scene->hand, &still, &err) == 0,
            &err);
    draw_tuple(self, index, 0);
    const gr_image *hand = gr_sample_binary(sample, "hand", &err);
    size_t missed = 0;
    for (size_t i = 0; i < gr_image_area(hand); i++)
        missed += hand->pixels[i] && self->canvases[0].frame.color.pixels[4 * i + 3] < 127;
    check(missed < (size_t)hand->width + (size_t)hand->height, "matching our picture");
    gr_sample_free(sample);
}

int main(int argc, char **argv)
{
    gr_error err = {"usage: llvmpipe WIDTH HEIGHT THREADS SAMPLES"};
    require(argc == 5, &err);
    peer self = {.source = open_tuples(argv + 1), .samples = number(argv[4])};
    self.display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    check(eglInitialize(self.display, NULL, NULL), "EGL");
    self.canvases =
        gr_alloc((size_t)gr_pool_threads(self.source.pool), sizeof *self.canvases, &err);
    require(self.canvases, &err);
    for (int i = 0; i < BATCH; i++)
        keep_scene(&self, i);
    serve(&(worker_task){"run", draw_batch, &self}, 1);
}
