// Exact values of two-player sliding positions, by value iteration over every subset of the marbles.
// The compiled baseline for benchmarks. Build: gcc -O3 -march=native -o baseline baseline.c
// One position a line on stdin:
//   H W row-patterns... column-patterns... grid notches turn last1 twice1 last2 twice2
// grid: H*W digits, 0 empty. notches: H+W digits 0-2. last: slider from 0, rows first, or -1.
// At most 15 sliders and 16 marbles; input is trusted.
// One line out: value nodes seconds evaluations longest, then move:value for each legal move.
// A value is +n (mover wins in n plies), -n (loses in n) or 0 (draw).
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LANES = 32, WIN = 127, NONE = 15 };

// Lane 2*slider+twice is the opponent's last move. The mover's own last move only matters if it is `slider`.
typedef int8_t Lanes __attribute__((vector_size(LANES)));

typedef struct {
    Lanes best, slider, repeat, second;
} Node;

typedef struct {
    int stride[16], kinds[16];
    uint8_t kind[16][3];
    int32_t *id;
    Node *node;
} Table;

static int H, W, N, count, side[2];
static char pattern[16][16];
static unsigned holes[16][3]; // marble masks
static Table table[1 << 16];
static long nodes, evaluations;
static int longest;
static Lanes lane_index, lane_slider;

static inline Lanes all(int8_t v) {
    return (Lanes){0} + v;
}

static inline Lanes pick(Lanes when, Lanes yes, Lanes no) {
    return (when & yes) | (~when & no);
}

static inline Lanes high(Lanes a, Lanes b) {
    return pick(a > b, a, b);
}

static inline Lanes low(Lanes a, Lanes b) {
    return pick(a > b, b, a);
}

// Nodes hold values as the player who just moved sees them: negated, and one ply further off.
static inline Lanes back(Lanes v) {
    return (v < 0) - (v > 0) - v;
}

static inline int read_value(const Node *n, int theirs, int mine, int twice) {
    return n->slider[theirs] != 2 * mine ? n->best[theirs] : twice ? n->second[theirs] : n->repeat[theirs];
}

static inline Lanes seen_from_parent(const Node *n, int lane) {
    Lanes offset = lane_index - all(n->slider[lane]);
    return pick(offset == 0, all(n->repeat[lane]),
                pick(offset == 1, all(n->second[lane]), all(n->best[lane])));
}

static inline int index_of(const Table *t, const uint8_t *at) {
    int i = 0;
    for (int s = 0; s < N; s++)
        i += t->stride[s] * t->kind[s][at[s]];
    return i;
}

static void build(unsigned alive);

static Table *get(unsigned alive) {
    if (!table[alive].id)
        build(alive);
    return &table[alive];
}

static void list(Table *t, unsigned alive, int s, unsigned row_holes, uint8_t *at, uint8_t (**out)[16],
                 int *n, int *room) {
    if (s == N) {
        if (*n == *room)
            *out = realloc(*out, 16L * (*room *= 2));
        t->id[index_of(t, at)] = *n;
        memcpy((*out)[(*n)++], at, 16);
        return;
    }
    for (at[s] = 0; at[s] < t->kinds[s]; at[s]++)
        if (s < H)
            list(t, alive, s + 1, row_holes | holes[s][at[s]], at, out, n, room);
        else if (!(row_holes & holes[s][at[s]] & alive))
            list(t, alive, s + 1, row_holes, at, out, n, room);
}

static void build(unsigned alive) {
    Table *t = &table[alive];
    int size = 1, n = 0, room = 64;
    for (int s = 0; s < N; s++) { // notches that these marbles cannot tell apart are one
        unsigned a = holes[s][0] & alive, b = holes[s][1] & alive, c = holes[s][2] & alive;
        t->kinds[s] = a != c ? 3 : a != b ? 2 : 1;
        for (int p = 0; p < 3; p++)
            t->kind[s][p] = p < t->kinds[s] ? p : 0;
        t->stride[s] = size, size *= t->kinds[s];
    }
    t->id = malloc(4L * size);
    uint8_t at[16] = {0}, (*config)[16] = malloc(16L * room);
    list(t, alive, 0, 0, at, &config, &n, &room);
    t->node = aligned_alloc(64, sizeof(Node) * 2L * n);
    memset(t->node, 0, sizeof(Node) * 2L * n);
    nodes += 2L * n;
    uint8_t *dirty = malloc(2L * n);
    memset(dirty, 1, 2L * n);
    for (int again = 1; again;) {
        again = 0;
        for (long k = 0; k < 2L * n; k++) {
            if (!dirty[k])
                continue;
            dirty[k] = 0, evaluations++;
            int me = k & 1, near[32], nears = 0;
            memcpy(at, config[k >> 1], 16);
            int here = index_of(t, at);
            unsigned open[2] = {0, 0};
            for (int s = 0; s < N; s++)
                open[s >= H] |= holes[s][at[s]];
            Lanes worst = all(-WIN - 1), best = worst, second = worst, repeat = worst, which = worst;
            for (int s = 0; s < N; s++) {
                Lanes fresh = worst, twice = worst;
                int from = at[s];
                for (int to = from - 1; to <= from + 1; to += 2) {
                    if (to < 0 || to > 2 || (to == 2 && from == 1 && t->kinds[s] < 3))
                        continue;
                    unsigned left = alive & ~(holes[s][to] & open[s < H]);
                    Lanes f, d;
                    if (!(left & side[!me]))
                        f = d = all(WIN - 1);
                    else if (!(left & side[me]))
                        f = d = all(1 - WIN);
                    else {
                        const Node *child;
                        if (left == alive) {
                            int j = near[nears++] =
                                2 * t->id[here + t->stride[s] * (t->kind[s][to] - from)] + !me;
                            child = &t->node[j];
                        } else {
                            Table *u = get(left);
                            at[s] = to, child = &u->node[2L * u->id[index_of(u, at)] + !me], at[s] = from;
                        }
                        f = seen_from_parent(child, 2 * s), d = seen_from_parent(child, 2 * s + 1);
                    }
                    fresh = high(fresh, f), twice = high(twice, d);
                }
                Lanes name = all(2 * s);
                fresh = pick(lane_slider == name, worst, fresh);
                Lanes better = fresh > best;
                second = high(second, low(fresh, best));
                best = high(best, fresh);
                repeat = pick(better, twice, repeat), which = pick(better, name, which);
            }
            Node fresh = {back(best), which & (best != second), back(high(repeat, second)), back(second)};
            if (!memcmp(&fresh, &t->node[k], sizeof fresh))
                continue;
            t->node[k] = fresh, again = 1;
            while (nears)
                dirty[near[--nears]] = 1;
        }
    }
    Lanes nearest = all(WIN);
    for (long k = 0; k < 2L * n; k++) {
        Lanes v = t->node[k].best;
        nearest = low(nearest, pick(v == 0, all(WIN), high(v, -v)));
    }
    for (int l = 0; l < 2 * N; l++)
        if (WIN - 1 - nearest[l] > longest)
            longest = WIN - 1 - nearest[l];
    if (longest > 100)
        fprintf(stderr, "distance near the limit of a byte\n"), exit(1);
    free(config), free(dirty);
}

static int plies(int v) {
    return v > 0 ? WIN - v : v < 0 ? -WIN - v : 0;
}

int main(void) {
    for (int i = 0; i < LANES; i++)
        lane_index[i] = i, lane_slider[i] = i & ~1;
    char grid[80], notches[20];
    while (scanf("%d %d", &H, &W) == 2) {
        int me, last[2], twice[2];
        if ((N = H + W) > NONE)
            return 2;
        for (int s = 0; s < N; s++)
            scanf("%15s", pattern[s]);
        scanf("%79s %19s %d %d %d %d %d", grid, notches, &me, last, twice, last + 1, twice + 1);
        me--, count = side[0] = side[1] = nodes = evaluations = longest = 0;
        for (int p = 0; p < 2; p++)
            if (last[p] < 0)
                last[p] = NONE;
        memset(holes, 0, sizeof holes);
        for (int i = 0; i < H * W; i++) {
            if (grid[i] == '0')
                continue;
            int r = i / W, c = i % W;
            for (int p = 0; p < 3; p++)
                holes[r][p] |= (pattern[r][c + p] == 'o') << count,
                    holes[H + c][p] |= (pattern[H + c][r + p] == 'o') << count;
            side[grid[i] - '1'] |= 1 << count++;
        }
        uint8_t at[16] = {0};
        unsigned alive = (1u << count) - 1, open[2] = {0, 0};
        for (int s = 0; s < N; s++)
            at[s] = notches[s] - '0', open[s >= H] |= holes[s][at[s]];
        clock_t start = clock();
        Table *t = get(alive);
        int value = read_value(&t->node[2L * t->id[index_of(t, at)] + me], 2 * last[!me] + twice[!me],
                               last[me], twice[me]);
        value = value > 0 ? -value - 1 : value < 0 ? 1 - value : 0;
        printf("%d %ld %.4f %ld %d", plies(value), nodes, (double)(clock() - start) / CLOCKS_PER_SEC,
               evaluations, longest);
        for (int s = 0; s < N; s++)
            for (int from = at[s], to = from - 1; to <= from + 1; to += 2) {
                if (to < 0 || to > 2 || s == last[!me] || (s == last[me] && twice[me]))
                    continue;
                unsigned left = alive & ~(holes[s][to] & open[s < H]);
                int v = !(left & side[!me]) ? WIN - 1 : !(left & side[me]) ? 1 - WIN : 0;
                if (!v) {
                    Table *u = get(left);
                    at[s] = to;
                    v = read_value(&u->node[2L * u->id[index_of(u, at)] + !me], 2 * s + (s == last[me]),
                                   last[!me], twice[!me]);
                    at[s] = from;
                }
                printf(" %c%d%c:%d", s < H ? 'r' : 'c', s < H ? s + 1 : s - H + 1, to > from ? '+' : '-',
                       plies(v));
            }
        puts(""), fflush(stdout);
        for (unsigned m = 0; m <= alive; m++)
            free(table[m].id), free(table[m].node), table[m] = (Table){0};
    }
}
