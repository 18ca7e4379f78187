#include <grabar/confusion.h>

#include <math.h>

int64_t gr_confusion_count(gr_confusion *to, const gr_image *truth, const gr_image *predicted,
                           int count, int ignored)
{
    const uint8_t *a = truth->pixels, *b = predicted->pixels;
    int64_t left_out = 0;
    /* By runs, so that no addition waits for the one before it. */
    for (size_t first = 0, end = 0, area = gr_image_area(truth); first < area; first = end) {
        while (end < area && a[end] == a[first] && b[end] == b[first])
            end++;
        int64_t length = (int64_t)(end - first);
        if (a[first] >= count || a[first] == ignored) {
            left_out += length;
            continue;
        }
        to->truth[a[first]] += length;
        to->predicted[b[first]] += length;
        to->agreed[a[first]] += a[first] == b[first] ? length : 0;
    }
    return left_out;
}

void gr_confusion_add(gr_confusion *to, const gr_confusion *more)
{
    for (int id = 0; id < GR_CLASS_IDS; id++) {
        to->truth[id] += more->truth[id];
        to->predicted[id] += more->predicted[id];
        to->agreed[id] += more->agreed[id];
    }
}

static double share(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

double gr_confusion_iou(const gr_confusion *confusion, int id)
{
    int64_t both = confusion->agreed[id];
    return share((double)both, (double)(confusion->truth[id] + confusion->predicted[id] - both));
}

double gr_confusion_miou(const gr_confusion *confusion, int count, int ignored)
{
    double sum = 0, classes = 0;
    for (int id = 0; id < count; id++) {
        double iou = gr_confusion_iou(confusion, id);
        if (id != ignored && !isnan(iou)) {
            sum += iou;
            classes++;
        }
    }
    return share(sum, classes);
}

double gr_confusion_accuracy(const gr_confusion *confusion)
{
    int64_t right = 0, all = 0;
    for (int id = 0; id < GR_CLASS_IDS; id++) {
        right += confusion->agreed[id];
        all += confusion->truth[id];
    }
    return share((double)right, (double)all);
}
