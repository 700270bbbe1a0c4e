/* What a careful programmer would write without vectors: one thread, 64-bit cells, and only the
 * wedge x1 >= x2 >= ... >= 0 of a single source.
 *
 *     baseline RULE DIMS SEED STEPS RADIUS    prints the last step, the centre, and the seconds
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_DIMS = 5, MAX_RADIUS = 2000 };
typedef long long Value;
/* A gift along a link arrives `times` over, once from each mirror image of the giver. */
typedef struct { int to, times; } Link;

static int dims, ways;
static long below[MAX_DIMS + 1][MAX_RADIUS + 4]; /* descending n-tuples with entries under x */

static int larger_first(const void *a, const void *b) { return *(int *)b - *(int *)a; }

static int number_beside(const int *cell, int way) {
    int moved[MAX_DIMS], number = 0;
    for (int i = 0; i < dims; i++) moved[i] = abs(cell[i] + (i == way / 2 ? way % 2 * 2 - 1 : 0));
    qsort(moved, dims, sizeof *moved, larger_first);
    for (int i = 0; i < dims; i++) number += below[dims - i][moved[i]];
    return number;
}

static Link *make_links(long count) {
    Link *links = calloc(count * ways, sizeof *links);
    int cell[MAX_DIMS] = {0};
    for (long n = 0; n < count; n++) {
        for (int way = 0; way < ways; way++) links[n * ways + way].to = number_beside(cell, way);
        int axis = dims - 1;
        while (axis && cell[axis] == cell[axis - 1]) cell[axis--] = 0;
        cell[axis]++;
    }
    for (long n = 0; n < count * ways; n++) {
        if (links[n].to >= count) continue;
        Link *back = links + (long)links[n].to * ways;
        while (back->to != n / ways) back++;
        back->times++;
    }
    return links;
}

static Value aether(Value held, const Link *links, const Value *now, Value *change) {
    struct { Value holds; const Link *link; } lower[2 * MAX_DIMS];
    int left = 0;
    for (int way = 0; way < ways; way++) {
        Value holds = now[links[way].to];
        if (holds >= held) continue;
        int at = left++;
        while (at && lower[at - 1].holds > holds) lower[at] = lower[at - 1], at--;
        lower[at].holds = holds, lower[at].link = links + way;
    }
    Value given = 0, each = 0;
    while (left) {
        Value level = lower[left - 1].holds, share = (held - given - level) / (left + 1);
        given += share * left, each += share;
        for (; left && lower[left - 1].holds == level; left--)
            change[lower[left - 1].link->to] += each * lower[left - 1].link->times;
    }
    return given;
}

static Value spread(Value held, const Link *links, Value *change) {
    Value share = held / (ways + 1);
    if (share)
        for (int way = 0; way < ways; way++) change[links[way].to] += share * links[way].times;
    return share * ways;
}

int main(int count, char **words) {
    if (count != 6) return 2;
    int is_aether = words[1][0] == 'a', room = atoi(words[5]), radius = 0;
    long steps = atol(words[4]), step = 0;
    dims = atoi(words[2]), ways = 2 * dims;
    if (dims < 1 || dims > MAX_DIMS || room > MAX_RADIUS) return 2;
    for (int x = 1; x < room + 4; x++) {
        below[0][x] = 1;
        for (int n = 1; n <= dims; n++) below[n][x] = below[n][x - 1] + below[n - 1][x];
    }
    Link *links = make_links(below[dims][room + 2]);
    Value *now = calloc(below[dims][room + 3], sizeof *now);
    Value *change = calloc(below[dims][room + 3], sizeof *change);
    now[0] = atoll(words[3]);

    clock_t began = clock();
    for (; step < steps; step++) {
        if (radius > room) return 1;
        long reach = below[dims][radius + 2], last_changed = -1;
        for (long n = 0; n < reach; n++) {
            const Link *own = links + n * ways;
            Value given = is_aether ? aether(now[n], own, now, change) : spread(now[n], own, change);
            change[n] -= given;
        }
        for (long n = 0; n < reach; n++)
            if (change[n]) now[n] += change[n], change[n] = 0, last_changed = n;
        if (last_changed < 0) break;
        radius += last_changed >= below[dims][radius + 1];
    }
    printf("%ld %lld %f\n", step, now[0], (double)(clock() - began) / CLOCKS_PER_SEC);
    return 0;
}
