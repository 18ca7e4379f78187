/* Reading a mesh through assimp. Only programs that call gr_prop_load link it. */
#include "prop_files.h"

#include <grabar/file.h>
#include <grabar/render.h>

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gr_vec3 color;
    int texture;
} prop_material;

/* A texture's name is relative to the mesh, and often has Windows's separators or a blank after it.
 */
static int read_texture_file(gr_bytes *out, const char *mesh_path, const char *name, gr_error *err)
{
    const char *slash = strrchr(mesh_path, '/');
    int folder = slash && name[0] != '/' ? (int)(slash - mesh_path) + 1 : 0;
    int length = (int)strlen(name);
    while (length && isspace((unsigned char)name[length - 1]))
        length--;
    char *path = gr_format(err, "%.*s%.*s", folder, mesh_path, length, name);
    if (!path)
        return -1;
    for (char *at = path + folder; (at = strchr(at, '\\'));)
        *at = '/';
    int status = gr_file_read(out, path, GR_MAX_MESH_BYTES, err);
    free(path);
    return status;
}

static int load_texture(gr_image *out, const struct aiScene *scene, const char *mesh_path,
                        const char *name, gr_error *err)
{
    unsigned long embedded = name[0] == '*' ? strtoul(name + 1, NULL, 10) : scene->mNumTextures;
    int status;
    if (embedded < scene->mNumTextures) {
        const struct aiTexture *texture = scene->mTextures[embedded];
        status = gr_image_decode(out, texture->pcData, texture->mWidth, 3, err);
    } else {
        gr_bytes file;
        if (read_texture_file(&file, mesh_path, name, err) < 0)
            return -1;
        status = gr_image_decode(out, file.data, file.size, 3, err);
        gr_bytes_free(&file);
    }
    return status < 0 ? gr_wrap(err, "texture '%s'", name) : 0;
}

static int load_material(prop_material *out, gr_prop *prop, const struct aiScene *scene,
                         unsigned index, const char *path, gr_error *err)
{
    const struct aiMaterial *material = scene->mMaterials[index];
    struct aiString name;
    if (aiGetMaterialTexture(material, aiTextureType_DIFFUSE, 0, &name, NULL, NULL, NULL, NULL,
                             NULL, NULL) != aiReturn_SUCCESS) {
        struct aiColor4D color = {0.7f, 0.7f, 0.7f, 1};
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color);
        /* Pure white, which a file without colours gets, would show no shading. */
        *out = (prop_material){gr_lowest(gr_v3(color.r, color.g, color.b), gr_v3(0.8f, 0.8f, 0.8f)),
                               0};
        return 0;
    }
    if (load_texture(&prop->textures[prop->texture_count], scene, path, name.data, err) < 0)
        return -1;
    *out = (prop_material){{1, 1, 1}, ++prop->texture_count};
    return 0;
}

static gr_vec3 vector_of(struct aiVector3D v)
{
    return gr_v3(v.x, v.y, v.z);
}

static gr_vertex vertex_of(const struct aiMesh *part, unsigned i, prop_material material)
{
    gr_vertex vertex = {vector_of(part->mVertices[i]), .color = material.color, .gloss = 0.25f};
    if (part->mNormals)
        vertex.normal = gr_unit(vector_of(part->mNormals[i]));
    if (part->mColors[0])
        vertex.color = gr_v3(part->mColors[0][i].r, part->mColors[0][i].g, part->mColors[0][i].b);
    if (part->mTextureCoords[0]) {
        vertex.u = part->mTextureCoords[0][i].x;
        vertex.v = 1 - part->mTextureCoords[0][i].y;
        vertex.texture = material.texture;
    }
    return vertex;
}

static int add_part(gr_mesh *mesh, const struct aiMesh *part, prop_material material, gr_error *err)
{
    if (mesh->triangle_count + part->mNumFaces > GR_MAX_TRIANGLES)
        return gr_fail(err, "it has over %d triangles; simplify it", GR_MAX_TRIANGLES);
    if (gr_mesh_reserve(mesh, part->mNumVertices, part->mNumFaces, err) < 0)
        return -1;
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        gr_vertex vertex = vertex_of(part, i, material);
        if (!isfinite(gr_length(vertex.position)))
            return gr_fail(err, "a vertex is not a finite point");
        mesh->vertices[mesh->vertex_count++] = vertex;
    }
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const unsigned *at = part->mFaces[i].mIndices;
        if (part->mFaces[i].mNumIndices == 3)
            mesh->triangles[mesh->triangle_count++] =
                (gr_triangle){{first + at[0], first + at[1], first + at[2]}};
    }
    return 0;
}

static int add_scene(gr_prop *prop, const struct aiScene *scene, const char *path, gr_error *err)
{
    prop->textures = gr_alloc(scene->mNumMaterials, sizeof *prop->textures, err);
    if (!prop->textures)
        return -1;
    /* Pre-transforming has joined the meshes that share a material. */
    for (unsigned index = 0; index < scene->mNumMaterials; index++) {
        prop_material material = {.texture = -1};
        for (unsigned i = 0; i < scene->mNumMeshes; i++) {
            const struct aiMesh *part = scene->mMeshes[i];
            if (part->mMaterialIndex != index ||
                !(part->mPrimitiveTypes & aiPrimitiveType_TRIANGLE))
                continue;
            if ((material.texture < 0 &&
                 load_material(&material, prop, scene, index, path, err) < 0) ||
                add_part(&prop->mesh, part, material, err) < 0)
                return -1;
        }
    }
    return prop->mesh.triangle_count ? 0 : gr_fail(err, "it has no triangles");
}

static int centre_and_scale(gr_mesh *mesh, float size, gr_error *err)
{
    gr_vec3 low, high;
    gr_mesh_bounds(mesh, &low, &high);
    float longest = GR_MAX(high.x - low.x, GR_MAX(high.y - low.y, high.z - low.z));
    if (longest < 1e-20f)
        return gr_fail(err, "all its vertices are at one point");
    static const float units[] = {1, 0.001f};
    for (size_t i = 0; i < GR_COUNT(units) && size == 0; i++)
        if (longest * units[i] >= 0.03f && longest * units[i] <= 0.6f)
            size = longest * units[i];
    if (size == 0)
        return gr_fail(err,
                       "it is %g units long, which suits a hand in neither metres nor "
                       "millimetres; give --mesh-size",
                       (double)longest);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i].position =
            gr_scale(gr_sub(mesh->vertices[i].position, gr_mix(low, high, 0.5f)), size / longest);
    return 0;
}

static int check_file(const char *path, gr_error *err)
{
    static const char *const extensions[] = {"obj", "stl", "ply", "gltf", "glb"};
    gr_mapping file;
    if (gr_file_map(&file, path, GR_MAX_MESH_BYTES, err) < 0)
        return -1;
    gr_file_unmap(&file);
    for (size_t i = 0; i < GR_COUNT(extensions); i++)
        if (gr_has_extension(path, extensions[i]))
            return 0;
    return gr_fail(err, "cannot read '%s': a mesh must be .obj, .stl, .ply, .gltf or .glb", path);
}

int gr_prop_load(gr_prop *out, const char *path, float size, gr_error *err)
{
    *out = (gr_prop){0};
    if (check_file(path, err) < 0)
        return -1;
    struct aiFileIO files = gr_prop_files(err);
    const struct aiScene *scene = aiImportFileEx(
        path,
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices |
            aiProcess_SortByPType | aiProcess_FindInvalidData | aiProcess_GenNormals |
            aiProcess_JoinIdenticalVertices,
        &files);
    if (!scene) {
        const char *cause = aiGetErrorString();
        return gr_fail(err, "cannot read '%s': %.*s", path, (int)strcspn(cause, "\r\n"), cause);
    }
    int status = add_scene(out, scene, path, err);
    aiReleaseImport(scene);
    if (status == 0 && centre_and_scale(&out->mesh, size, err) == 0)
        return 0;
    gr_prop_free(out);
    return gr_wrap(err, "cannot use '%s'", path);
}
