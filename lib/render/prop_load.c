/* Reading a mesh through assimp. */
#include "imported.h"
#include "mesh.h"
#include "prop_check.h"
#include "prop_files.h"

#include <grabar/file.h>
#include <grabar/render.h>

#include <stdlib.h>
#include <string.h>

static int load_texture(gr_image *out, const imported *in, const char *name, gr_error *err)
{
    unsigned long number = name[0] == '*' ? strtoul(name + 1, NULL, 10) : in->scene->mNumTextures;
    if (number >= in->scene->mNumTextures)
        return gr_texture_beside(out, in->path, name, err);
    const struct aiTexture *embedded = in->scene->mTextures[number];
    if (gr_image_decode(out, embedded->pcData, embedded->mWidth, 3, err) < 0)
        return gr_wrap(err, "embedded texture %lu", number);
    return 0;
}

/* glTF's colours are linear light, and multiply its textures. */
bool gr_is_gltf(const char *path)
{
    return gr_has_extension(path, "gltf") || gr_has_extension(path, "glb");
}

static gr_vec3 color_of(const imported *in, struct aiColor4D color)
{
    gr_vec3 c = gr_highest(gr_v3(color.r, color.g, color.b), gr_v3(0, 0, 0));
    return gr_is_gltf(in->path) ? gr_v3(sqrtf(c.x), sqrtf(c.y), sqrtf(c.z)) : c;
}

int gr_import_material(prop_material *out, gr_prop *prop, const imported *in, unsigned index,
                       gr_error *err)
{
    const struct aiMaterial *material = in->scene->mMaterials[index];
    struct aiColor4D color = {0.7f, 0.7f, 0.7f, 1};
    in->calls.material_color(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    struct aiString name;
    unsigned set = 0;
    if (in->calls.material_texture(material, aiTextureType_DIFFUSE, 0, &name, NULL, &set, NULL,
                                   NULL, NULL, NULL) != aiReturn_SUCCESS) {
        /* Pure white, which a file without colours gets, would show no shading. */
        *out = (prop_material){.color = gr_lowest(color_of(in, color), gr_v3(0.8f, 0.8f, 0.8f))};
        return 0;
    }
    if (load_texture(&prop->textures[prop->texture_count], in, name.data, err) < 0)
        return -1;
    *out = (prop_material){gr_is_gltf(in->path) ? color_of(in, color) : gr_v3(1, 1, 1),
                           ++prop->texture_count, set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? set : 0};
    return 0;
}

static gr_vec3 vector_of(struct aiVector3D v)
{
    return gr_v3(v.x, v.y, v.z);
}

static gr_vertex vertex_of(const imported *in, const struct aiMesh *part, unsigned i,
                           prop_material material)
{
    gr_vertex vertex = {vector_of(part->mVertices[i]), .color = material.color, .gloss = 0.25f};
    if (part->mNormals)
        vertex.normal = gr_unit(vector_of(part->mNormals[i]));
    if (part->mColors[0])
        vertex.color = color_of(in, part->mColors[0][i]);
    const struct aiVector3D *coordinates = part->mTextureCoords[material.coordinates];
    if (coordinates) {
        vertex.u = coordinates[i].x;
        vertex.v = 1 - coordinates[i].y;
        vertex.texture = material.texture;
    }
    return vertex;
}

int gr_import_part(gr_mesh *mesh, const imported *in, const struct aiMesh *part,
                   prop_material material, gr_error *err)
{
    if (mesh->triangle_count + part->mNumFaces > GR_MAX_TRIANGLES)
        return gr_fail(err, "it has over %d triangles; simplify it", GR_MAX_TRIANGLES);
    if (gr_mesh_reserve(mesh, part->mNumVertices, part->mNumFaces, err) < 0)
        return -1;
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        gr_vertex vertex = vertex_of(in, part, i, material);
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

static int add_scene(gr_prop *prop, const imported *in, gr_error *err)
{
    const struct aiScene *scene = in->scene;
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
            if ((material.texture < 0 && gr_import_material(&material, prop, in, index, err) < 0) ||
                gr_import_part(&prop->mesh, in, part, material, err) < 0)
                return -1;
        }
    }
    return prop->mesh.triangle_count ? 0 : gr_fail(err, "it has no triangles");
}

static int centre_and_scale(gr_mesh *mesh, float size, bool in_metres, gr_error *err)
{
    float longest = gr_mesh_length(mesh);
    if (longest < 1e-20f)
        return gr_fail(err, "all its vertices are at one point");
    static const float units[] = {1, 0.001f};
    if (size < 0)
        size = in_metres && longest <= -size ? longest : 0;
    for (size_t i = 0; i < GR_COUNT(units) && size == 0; i++)
        if (longest * units[i] >= 0.03f && longest * units[i] <= 0.6f)
            size = longest * units[i];
    if (size == 0)
        return gr_fail(err,
                       "it is %g units long, which suits a hand in neither metres nor "
                       "millimetres; give --mesh-size",
                       (double)longest);
    gr_mesh_centre(mesh, size / longest);
    return 0;
}

static int check_file(const char *path, gr_error *err)
{
    static const char *const extensions[] = {"obj", "stl", "ply", "gltf", "glb"};
    gr_mapping file;
    if (gr_file_map(&file, path, GR_MAX_MESH_BYTES, err) < 0)
        return -1;
    int rc = gr_is_gltf(path)                ? gr_check_gltf(&file, err)
             : gr_has_extension(path, "ply") ? gr_check_ply(&file, err)
                                             : 0;
    gr_file_unmap(&file);
    if (rc < 0)
        return gr_wrap(err, "cannot read '%s'", path);
    for (size_t i = 0; i < GR_COUNT(extensions); i++)
        if (gr_has_extension(path, extensions[i]))
            return 0;
    return gr_fail(err, "cannot read '%s': a mesh must be .obj, .stl, .ply, .gltf or .glb", path);
}

int gr_import(imported *in, const char *path, unsigned steps, gr_error *err)
{
    *in = (imported){.path = path};
    if (check_file(path, err) < 0 || gr_assimp_open(&in->calls, err) < 0)
        return -1;
    struct aiFileIO files = gr_prop_files(err);
    in->scene = in->calls.import(
        path, aiProcess_ValidateDataStructure | aiProcess_Triangulate | steps, &files);
    if (in->scene)
        return 0;
    const char *cause = in->calls.error();
    return gr_fail(err, "cannot read '%s': %.*s", path, (int)strcspn(cause, "\r\n"), cause);
}

int gr_prop_load(gr_prop *out, const char *path, float size, gr_error *err)
{
    *out = (gr_prop){0};
    imported in;
    if (gr_import(&in, path,
                  aiProcess_PreTransformVertices | aiProcess_SortByPType |
                      aiProcess_FindInvalidData | aiProcess_GenNormals,
                  err) < 0)
        return -1;
    int status = add_scene(out, &in, err);
    in.calls.release(in.scene);
    if (status == 0 && gr_mesh_weld(&out->mesh, err) == 0 &&
        centre_and_scale(&out->mesh, size, gr_is_gltf(path), err) == 0)
        return 0;
    gr_prop_free(out);
    return gr_wrap(err, "cannot use '%s'", path);
}
