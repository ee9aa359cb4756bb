# Macros that compare two numbers to within a millionth. NaN is not close to any number.

# Sets `distance` to how far apart the numbers are. Equal infinities are no distance apart.
.macro fp_distance(distance, scratch, left, right)
    set .distance, .left
    set .scratch, .right
    ne .distance, .scratch, .$differ
    set .distance, 0.0
    set .scratch, 0.0
  .label $differ:
    sub .distance, .scratch
    abs .distance
.endm

# Branches to `target` if the numbers are close.
.macro fp_eq(left, right, target)
    .fp_distance($N9990, $N9991, .left, .right)
    le $N9990, 0.000001, .target
.endm

# Branches to `target` unless the numbers are close.
.macro fp_ne(left, right, target)
    .fp_distance($N9990, $N9991, .left, .right)
    le $N9990, 0.000001, .$close
    branch .target
  .label $close:
.endm

# A Test::More assertion that the numbers are close. Expecting NaN says that the result is
# undefined, and accepts any.
.macro fp_eq_ok(left, right, description)
    .fp_distance($N9990, $N9991, .left, .right)
    $I9990 = isle $N9990, 0.000001
    $I9991 = isne $N9991, $N9991
    $I9990 |= $I9991
    ok($I9990, .description)
.endm

# The same branches for PASM. They overwrite N10 and N11.
.macro fp_eq_pasm(left, right, target)
    .fp_distance(N10, N11, .left, .right)
    le N10, 0.000001, .target
.endm

.macro fp_ne_pasm(left, right, target)
    .fp_distance(N10, N11, .left, .right)
    le N10, 0.000001, .$close
    branch .target
  .label $close:
.endm
