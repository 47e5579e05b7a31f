// One round of a stable radix sort. A workgroup takes a tile of entries, and has a thread for each
// value of a digit. Atomics only count and set bits, so the order in which threads run is of no account.

const DIGITS = THREADS;
const TILE = 1024u;
const FEW_DIGITS = 8u;
const RUNS = THREADS / FEW_DIGITS;
// The words in a set with a bit for each thread.
const WORDS = THREADS / 32u;

@group(0) @binding(1) var<uniform> shift: u32;
@group(0) @binding(2) var<storage> unsorted: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;
// By tile and then digit: how many entries have it there; once accumulated, in the tiles before.
@group(0) @binding(4) var<storage, read_write> tallies: array<u32>;
// By digit: how many have it in all.
@group(0) @binding(5) var<storage, read_write> totals: array<u32>;

var<workgroup> counts: array<atomic<u32>, DIGITS>;
var<workgroup> sums: array<u32, THREADS>;
// By digit: where the next entry with it goes.
var<workgroup> cursors: array<u32, DIGITS>;
// By word and then digit: the threads whose entries have it.
var<workgroup> holders: array<atomic<u32>, WORDS * DIGITS>;

fn tiles() -> u32 {
    return (settings.count + TILE - 1u) / TILE;
}

fn digit_of(entry: vec2u) -> u32 {
    return (entry.x >> shift) % DIGITS;
}

// The sum of the values of the threads before this one. Every thread must call it.
fn sum_before(thread: u32, value: u32) -> u32 {
    var sum = value;
    for (var gap = 1u; gap < THREADS; gap *= 2u) {
        sums[thread] = sum;
        workgroupBarrier();
        if thread >= gap {
            sum += sums[thread - gap];
        }
        workgroupBarrier();
    }
    return sum - value;
}

@compute @workgroup_size(THREADS)
fn tally(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = id.x;
    atomicStore(&counts[thread], 0u);
    workgroupBarrier();
    let end = min((tile + 1u) * TILE, settings.count);
    for (var at = tile * TILE + thread; at < end; at += THREADS) {
        atomicAdd(&counts[digit_of(unsorted[at])], 1u);
    }
    workgroupBarrier();
    tallies[tile * DIGITS + thread] = atomicLoad(&counts[thread]);
}

// Here a workgroup takes a few digits, and each of its threads one of them in one run of tiles.
@compute @workgroup_size(THREADS)
fn accumulate(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let digit = id.x * FEW_DIGITS + thread % FEW_DIGITS;
    let run = thread / FEW_DIGITS;
    let run_length = (tiles() + RUNS - 1u) / RUNS;
    let end = min((run + 1u) * run_length, tiles());
    var sum = 0u;
    for (var tile = run * run_length; tile < end; tile++) {
        sum += tallies[tile * DIGITS + digit];
    }
    sums[thread] = sum;
    workgroupBarrier();

    sum = 0u;
    for (var earlier = thread % FEW_DIGITS; earlier < thread; earlier += FEW_DIGITS) {
        sum += sums[earlier];
    }
    for (var tile = run * run_length; tile < end; tile++) {
        let count = tallies[tile * DIGITS + digit];
        tallies[tile * DIGITS + digit] = sum;
        sum += count;
    }
    if run == RUNS - 1u {
        totals[digit] = sum;
    }
}

@compute @workgroup_size(THREADS)
fn scatter(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = id.x;
    var cursor = sum_before(thread, totals[thread]) + tallies[tile * DIGITS + thread];
    let own_word = thread / 32u;
    let own_bit = 1u << (thread % 32u);
    for (var first = 0u; first < TILE; first += THREADS) {
        cursors[thread] = cursor;
        for (var word = 0u; word < WORDS; word++) {
            atomicStore(&holders[word * DIGITS + thread], 0u);
        }
        workgroupBarrier();

        let at = tile * TILE + first + thread;
        let entry = unsorted[min(at, settings.count - 1u)];
        let digit = digit_of(entry);
        if at < settings.count {
            atomicOr(&holders[own_word * DIGITS + digit], own_bit);
        }
        workgroupBarrier();

        // An entry goes after those with the same digit that earlier threads hold.
        var ahead = countOneBits(atomicLoad(&holders[own_word * DIGITS + digit]) & (own_bit - 1u));
        for (var word = 0u; word < own_word; word++) {
            ahead += countOneBits(atomicLoad(&holders[word * DIGITS + digit]));
        }
        if at < settings.count {
            sorted[cursors[digit] + ahead] = entry;
        }
        for (var word = 0u; word < WORDS; word++) {
            cursor += countOneBits(atomicLoad(&holders[word * DIGITS + thread]));
        }
        workgroupBarrier();
    }
}
