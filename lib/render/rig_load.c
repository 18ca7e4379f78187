/* Reading a rigged mesh, and posing it as its nodes stand. */
#include "imported.h"

#include <grabar/rig.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    imported file;
    const char *const *names;
    int count;
    const struct aiNode *nodes[GR_MAX_RIG_JOINTS];
} rig_source;

static gr_pose pose_of(const struct aiMatrix4x4 *m)
{
    return (gr_pose){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

static gr_pose place_of(const struct aiNode *node)
{
    gr_pose pose = pose_of(&node->mTransformation);
    while ((node = node->mParent))
        pose = gr_pose_chain(pose_of(&node->mTransformation), pose);
    return pose;
}

/* "Armature:Thumb_Tip" is called "thumb-tip". */
static bool is_called(const struct aiNode *node, const char *name)
{
    size_t length = strlen(name);
    if (node->mName.length < length)
        return false;
    const unsigned char *whole = (const unsigned char *)node->mName.data,
                        *end = whole + node->mName.length - length;
    for (size_t i = 0; i < length; i++)
        if ((isalnum(end[i]) ? tolower(end[i]) : '-') != name[i])
            return false;
    return end == whole || !isalnum(end[-1]);
}

static int find_joints(rig_source *source, const struct aiNode *node, gr_error *err)
{
    for (int i = 0; i < source->count; i++) {
        if (!is_called(node, source->names[i]))
            continue;
        if (source->nodes[i])
            return gr_fail(err, "two of its nodes are called '%s'", source->names[i]);
        source->nodes[i] = node;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (find_joints(source, node->mChildren[i], err) < 0)
            return -1;
    return 0;
}

static const struct aiNode *find_node(const struct aiNode *node, const char *name)
{
    const struct aiNode *found = strcmp(node->mName.data, name) ? NULL : node;
    for (unsigned i = 0; i < node->mNumChildren && !found; i++)
        found = find_node(node->mChildren[i], name);
    return found;
}

static int joint_over(const rig_source *source, const struct aiNode *node)
{
    for (; node; node = node->mParent)
        for (int i = 0; i < source->count; i++)
            if (source->nodes[i] == node)
                return i;
    return 0;
}

/* Adds what one bone does to the part's vertices, whose positions start at zero. */
static int apply_bone(gr_rig *rig, size_t first, const rig_source *source,
                      const struct aiMesh *part, const struct aiBone *bone, gr_error *err)
{
    const struct aiNode *node = find_node(source->file.scene->mRootNode, bone->mName.data);
    if (!node)
        return gr_fail(err, "its joint '%s' is not in its scene", bone->mName.data);
    gr_pose move = gr_pose_chain(place_of(node), pose_of(&bone->mOffsetMatrix));
    int joint = joint_over(source, node);
    for (unsigned i = 0; i < bone->mNumWeights; i++) {
        struct aiVertexWeight weight = bone->mWeights[i];
        struct aiVector3D bound = part->mVertices[weight.mVertexId];
        gr_vec3 *position = &rig->prop.mesh.vertices[first + weight.mVertexId].position;
        *position = gr_along(*position, gr_pose_point(&move, gr_v3(bound.x, bound.y, bound.z)),
                             weight.mWeight);
        rig->weights[first + weight.mVertexId][joint] += weight.mWeight;
    }
    return 0;
}

static int normalise(gr_vertex *vertex, float weights[GR_MAX_RIG_JOINTS], gr_error *err)
{
    float sum = 0;
    for (int i = 0; i < GR_MAX_RIG_JOINTS; i++)
        sum += weights[i];
    if (!(sum > 0))
        return gr_fail(err, "a vertex is bound to no joint; give every vertex a weight");
    for (int i = 0; i < GR_MAX_RIG_JOINTS; i++)
        weights[i] /= sum;
    vertex->position = gr_scale(vertex->position, 1 / sum);
    return isfinite(gr_length(vertex->position))
               ? 0
               : gr_fail(err, "its rig takes a vertex to no finite point");
}

static int add_rigged_part(gr_rig *rig, const rig_source *source, const struct aiMesh *part,
                           gr_error *err)
{
    gr_mesh *mesh = &rig->prop.mesh;
    size_t first = mesh->vertex_count;
    prop_material material;
    if (gr_import_material(&material, &rig->prop, &source->file, part->mMaterialIndex, err) < 0 ||
        gr_import_part(mesh, &source->file, part, material, err) < 0)
        return -1;
    for (size_t i = first; i < mesh->vertex_count; i++)
        mesh->vertices[i].position = mesh->vertices[i].normal = gr_v3(0, 0, 0);
    for (unsigned i = 0; i < part->mNumBones; i++)
        if (apply_bone(rig, first, source, part, part->mBones[i], err) < 0)
            return -1;
    for (size_t i = first; i < mesh->vertex_count; i++)
        if (normalise(&mesh->vertices[i], rig->weights[i], err) < 0)
            return -1;
    return 0;
}

static int read_joints(gr_rig *rig, rig_source *source, gr_error *err)
{
    if (find_joints(source, source->file.scene->mRootNode, err) < 0)
        return -1;
    for (int i = 0; i < source->count; i++) {
        if (!source->nodes[i])
            return gr_fail(err, "it has no joint called '%s'", source->names[i]);
        gr_pose pose = place_of(source->nodes[i]);
        rig->joints[i] = (gr_pose){gr_unit(pose.x), gr_unit(pose.y), gr_unit(pose.z), pose.origin};
    }
    return 0;
}

static int read_rig(gr_rig *rig, rig_source *source, gr_error *err)
{
    const struct aiScene *scene = source->file.scene;
    size_t vertices = 0, faces = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (scene->mMeshes[i]->mNumBones) {
            vertices += scene->mMeshes[i]->mNumVertices;
            faces += scene->mMeshes[i]->mNumFaces;
        }
    if (!faces)
        return gr_fail(err, "it has no rig: no mesh is skinned to joints");
    if (GR_MAX(faces, vertices / 3) > GR_MAX_RIG_TRIANGLES)
        return gr_fail(err, "it has over %d triangles; simplify it", GR_MAX_RIG_TRIANGLES);
    if (read_joints(rig, source, err) < 0 ||
        !(rig->weights = gr_alloc(vertices, sizeof *rig->weights, err)) ||
        !(rig->prop.textures = gr_alloc(scene->mNumMeshes, sizeof *rig->prop.textures, err)))
        return -1;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        if (scene->mMeshes[i]->mNumBones &&
            add_rigged_part(rig, source, scene->mMeshes[i], err) < 0)
            return -1;
    return rig->prop.mesh.triangle_count ? 0 : gr_fail(err, "it has no triangles");
}

int gr_rig_load(gr_rig *out, const char *path, const char *const *names, int count, gr_error *err)
{
    *out = (gr_rig){0};
    if (!gr_is_gltf(path))
        return gr_fail(err, "cannot read '%s': a rigged mesh must be .gltf or .glb", path);
    rig_source source = {.names = names, .count = count};
    if (gr_import(&source.file, path, 0, err) < 0)
        return -1;
    int status = read_rig(out, &source, err);
    source.file.calls.release(source.file.scene);
    if (status == 0)
        return 0;
    gr_rig_free(out);
    return gr_wrap(err, "cannot use '%s'", path);
}

void gr_rig_free(gr_rig *rig)
{
    if (!rig)
        return;
    gr_prop_free(&rig->prop);
    free(rig->weights);
    *rig = (gr_rig){0};
}
