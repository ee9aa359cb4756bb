# Keeps the revision history of a document. Each revision is compared with the
# one before by Myers' shortest-edit algorithm, the edit script is grouped into
# hunks, and the script is applied to the old text to prove that it is right.
# A line is represented by its number in a table of distinct lines.
# size: 3000

.macro_const KEEP 0
.macro_const DELETE 1
.macro_const INSERT 2
.macro_const CONTEXT_LINES 3
.macro_const DISTINCT_LINES 150

.sub main :main
    .param pmc argv
    .local int revisions, revision, deleted, inserted, hunks, mismatches, checksum
    .local pmc old, edited, script, added, patched
    revisions = argv[1]
    $P0 = box 7001
    set_global 'seed', $P0

    old = new 'ResizableIntegerArray'
    $I0 = 0
  first_draft:
    $I1 = random(.DISTINCT_LINES)
    push old, $I1
    inc $I0
    if $I0 < 400 goto first_draft

    deleted = 0
    inserted = 0
    hunks = 0
    mismatches = 0
    checksum = 0
    revision = 0
  next_revision:
    if revision >= revisions goto report
    edited = revise(old)
    (script, added) = diff(old, edited)
    $I0 = count_hunks(script)
    hunks += $I0
    $I0 = elements added
    inserted += $I0
    $I1 = elements old
    $I2 = elements edited
    $I0 += $I1
    $I0 -= $I2
    deleted += $I0

    patched = apply(old, script, added)
    $I0 = digest(patched)
    $I1 = digest(edited)
    if $I0 == $I1 goto verified
    inc mismatches
  verified:
    checksum *= 31
    checksum += $I0
    checksum %= 1000000007
    old = patched
    inc revision
    goto next_revision

  report:
    print "deleted "
    say deleted
    print "inserted "
    say inserted
    print "hunks "
    say hunks
    print "mismatches "
    say mismatches
    print "checksum "
    say checksum
.end

.sub random
    .param int limit
    $P0 = get_global 'seed'
    $I0 = $P0
    $I0 *= 48271
    $I0 %= 2147483647
    $P0 = $I0
    $I0 %= limit
    .return ($I0)
.end

# Alternates untouched stretches with small edits. Long documents tend to lose
# lines and short ones to gain them, so the length stays steady.
.sub revise
    .param pmc old
    .local pmc edited
    .local int at, total, stop
    edited = new 'ResizableIntegerArray'
    total = elements old
    at = 0
  stretch:
    stop = random(50)
    stop += at
    if stop <= total goto copy
    stop = total
  copy:
    if at >= stop goto edit
    $I0 = old[at]
    push edited, $I0
    inc at
    goto copy
  edit:
    if at >= total goto done
    $I0 = random(4)
    at += $I0
    $I1 = 4
    if total >= 400 goto choose
    $I1 = 5
  choose:
    $I2 = random($I1)
  write:
    if $I2 == 0 goto stretch
    $I0 = random(.DISTINCT_LINES)
    push edited, $I0
    dec $I2
    goto write
  done:
    .return (edited)
.end

# Returns the edit script and the lines it inserts, both last step first.
.sub diff
    .param pmc old
    .param pmc edited
    .local pmc trace, previous, row, script, added
    .local int old_size, edited_size, cost, slot, x, y
    old_size = elements old
    edited_size = elements edited
    trace = new 'ResizablePMCArray'
    cost = 0
  widen:
    # Slot s of a row holds the furthest x on diagonal 2s - cost.
    row = new 'FixedIntegerArray'
    $I0 = cost + 1
    row = $I0
    slot = 0
  diagonal:
    x = 0
    if cost == 0 goto start_snake
    if slot == cost goto from_left
    x = previous[slot]
    if slot == 0 goto start_snake
  from_left:
    $I0 = slot - 1
    $I1 = previous[$I0]
    if $I1 < x goto start_snake
    x = $I1 + 1
  start_snake:
    $I0 = slot * 2
    y = x - $I0
    y += cost
  snake:
    if x >= old_size goto snake_end
    if y >= edited_size goto snake_end
    $I0 = old[x]
    $I1 = edited[y]
    if $I0 != $I1 goto snake_end
    inc x
    inc y
    goto snake
  snake_end:
    row[slot] = x
    if x < old_size goto next_diagonal
    if y >= edited_size goto walk_back
  next_diagonal:
    inc slot
    if slot <= cost goto diagonal
    push trace, row
    previous = row
    inc cost
    goto widen

  walk_back:
    script = new 'ResizableIntegerArray'
    added = new 'ResizableIntegerArray'
  step_back:
    if cost == 0 goto common_prefix
    previous = pop trace
    $I2 = .INSERT
    $I3 = 0
    if slot == cost goto try_delete
    $I3 = previous[slot]
    if slot == 0 goto unwind
  try_delete:
    $I0 = slot - 1
    $I1 = previous[$I0]
    if $I1 < $I3 goto unwind
    $I2 = .DELETE
    $I3 = $I1 + 1
  unwind:
    if x <= $I3 goto record
    push script, .KEEP
    dec x
    dec y
    goto unwind
  record:
    push script, $I2
    dec cost
    if $I2 == .INSERT goto record_line
    dec x
    dec slot
    goto step_back
  record_line:
    dec y
    $I0 = edited[y]
    push added, $I0
    goto step_back
  common_prefix:
    if x == 0 goto done
    push script, .KEEP
    dec x
    goto common_prefix
  done:
    .return (script, added)
.end

# Changes share a hunk when their context lines would touch.
.sub count_hunks
    .param pmc script
    .local int hunks, gap, reach
    reach = .CONTEXT_LINES * 2
    gap = reach + 1
    hunks = 0
    $I0 = elements script
  step:
    dec $I0
    if $I0 < 0 goto done
    $I1 = script[$I0]
    if $I1 != .KEEP goto change
    inc gap
    goto step
  change:
    if gap <= reach goto same_hunk
    inc hunks
  same_hunk:
    gap = 0
    goto step
  done:
    .return (hunks)
.end

# Uses up the script and its lines.
.sub apply
    .param pmc old
    .param pmc script
    .param pmc added
    .local pmc patched
    .local int at
    patched = new 'ResizableIntegerArray'
    at = 0
  step:
    unless script goto done
    $I0 = pop script
    if $I0 == .INSERT goto insert
    if $I0 == .DELETE goto skip
    $I1 = old[at]
    push patched, $I1
  skip:
    inc at
    goto step
  insert:
    $I1 = pop added
    push patched, $I1
    goto step
  done:
    .return (patched)
.end

.sub digest
    .param pmc lines
    $I0 = 0
    $I1 = 0
    $I2 = elements lines
  line:
    if $I1 >= $I2 goto done
    $I3 = lines[$I1]
    $I0 *= 151
    $I0 += $I3
    $I0 %= 1000000007
    inc $I1
    goto line
  done:
    .return ($I0)
.end
