# Compresses grey pictures by a cosine transform of 8 by 8 blocks, at varying quality,
# and measures the size of the code and the error of the restored picture.
# size: 350

.const int SIDE = 96
.const int PIXELS = 9216
.const num COS_PI_16 = 0.9807852804032304

.sub new_block
        $P0 = new 'FixedFloatArray', 64
        .return ($P0)
.end

# The cosine of a multiple of pi/16, by a recurrence, so that no maths library affects the result.
.sub cosine
        .param int multiple
        $N0 = 1.0
        $N1 = COS_PI_16
step:   unless multiple goto done
        $N2 = $N1 * COS_PI_16
        $N2 *= 2.0
        $N2 -= $N0
        $N0 = $N1
        $N1 = $N2
        dec multiple
        goto step
done:   .return ($N0)
.end

# Returns the matrix of the cosine transform, and its transpose, which undoes it.
.sub cosine_bases
        .local pmc forward, backward
        .local int wave, x
        .local num weight
        forward = new_block()
        backward = new_block()
        wave = 0
next_wave:
        weight = 0.5
        if wave > 0 goto weighted
        weight = sqrt 0.125
weighted:
        x = 0
next_x: $I0 = x * 2
        inc $I0
        $I0 *= wave
        $N0 = cosine($I0)
        $N0 *= weight
        $I0 = wave * 8
        $I0 += x
        forward[$I0] = $N0
        $I0 = x * 8
        $I0 += wave
        backward[$I0] = $N0
        inc x
        if x < 8 goto next_x
        inc wave
        if wave < 8 goto next_wave
        .return (forward, backward)
.end

# Lists the cells of a block diagonal by diagonal, so that the fine detail comes last.
.sub diagonal_order
        .local pmc order
        .local int diagonal, row, column
        order = new 'ResizableIntegerArray'
        diagonal = 0
next_diagonal:
        row = 0
next_row:
        column = diagonal - row
        if column < 0 goto skip
        if column > 7 goto skip
        $I0 = row * 8
        $I0 += column
        push order, $I0
skip:   inc row
        if row < 8 goto next_row
        inc diagonal
        if diagonal < 15 goto next_diagonal
        .return (order)
.end

# Paints rings of fading light with some grain, and returns the new seed.
.sub paint
        .param pmc picture
        .param int seed
        .local int x, y, at, centre_x, centre_y
        .local num dx, dy
        centre_x = seed % SIDE
        centre_y = seed % 89
        at = 0
        y = 0
next_y: x = 0
next_x: $I0 = x - centre_x
        dx = $I0
        $I0 = y - centre_y
        dy = $I0
        dx *= dx
        dy *= dy
        $N0 = dx + dy
        $N0 = sqrt $N0
        $N0 *= 5.0
        $I0 = floor $N0
        $I0 %= 200
        seed *= 48271
        seed %= 2147483647
        $I1 = seed % 16
        $I0 += $I1
        $I0 += 20
        picture[at] = $I0
        inc at
        inc x
        if x < SIDE goto next_x
        inc y
        if y < SIDE goto next_y
        .return (seed)
.end

# Transforms each row and stores it as a column, so two passes do the whole block.
.sub transform_rows
        .param pmc source
        .param pmc target
        .param pmc basis
        .local int row, wave, from, tap, stop
        .local num sum
        row = 0
next_row:
        wave = 0
next_wave:
        sum = 0.0
        from = row * 8
        tap = wave * 8
        stop = tap + 8
next_tap:
        $N0 = source[from]
        $N1 = basis[tap]
        $N0 *= $N1
        sum += $N0
        inc from
        inc tap
        if tap < stop goto next_tap
        $I0 = wave * 8
        $I0 += row
        target[$I0] = sum
        inc wave
        if wave < 8 goto next_wave
        inc row
        if row < 8 goto next_row
.end

# Rounds the block in place, and returns the bits that a run-length code of it needs.
# Rounding leans towards zero, since zeros cost the least.
.sub quantise
        .param pmc block
        .param pmc order
        .param num coarseness
        .local int rank, cell, level, zeros, bits
        .local num step, value, size
        bits = 4
        zeros = 0
        rank = 0
next_rank:
        cell = order[rank]
        step = rank
        step *= coarseness
        step += 7.3
        value = block[cell]
        size = abs value
        size /= step
        size += 0.4137
        level = floor size
        size = level
        size *= step
        if value >= 0.0 goto signed
        neg size
signed: block[cell] = size
        if level goto coded
        inc zeros
        goto advance
coded:  $I0 = zeros / 4
        bits += $I0
        bits += 3
        zeros = 0
digit:  bits += 2
        level >>= 1
        if level goto digit
advance:
        inc rank
        if rank < 64 goto next_rank
        .return (bits)
.end

.sub load_block
        .param pmc picture
        .param int corner
        .param pmc block
        .local int row, column, cell
        cell = 0
        row = 0
next_row:
        column = 0
next_column:
        $I0 = corner + column
        $N0 = picture[$I0]
        $N0 -= 128.0
        block[cell] = $N0
        inc cell
        inc column
        if column < 8 goto next_column
        corner += SIDE
        inc row
        if row < 8 goto next_row
.end

.sub squared_error
        .param pmc picture
        .param int corner
        .param pmc block
        .local int row, column, cell, grey, total
        total = 0
        cell = 0
        row = 0
next_row:
        column = 0
next_column:
        $N0 = block[cell]
        $N0 += 128.5
        grey = floor $N0
        if grey >= 0 goto not_dark
        grey = 0
not_dark:
        if grey <= 255 goto in_range
        grey = 255
in_range:
        $I0 = corner + column
        $I0 = picture[$I0]
        $I0 -= grey
        $I0 *= $I0
        total += $I0
        inc cell
        inc column
        if column < 8 goto next_column
        corner += SIDE
        inc row
        if row < 8 goto next_row
        .return (total)
.end

.sub main :main
        .param pmc argv
        .local pmc picture, block, scratch, forward, backward, order
        .local int pictures, shot, seed, top, left, corner, bits, error
        .local num coarseness
        pictures = argv[1]
        picture = new 'FixedIntegerArray', PIXELS
        block = new_block()
        scratch = new_block()
        (forward, backward) = cosine_bases()
        order = diagonal_order()
        seed = 1839
        bits = 0
        error = 0
        shot = 0
next_shot:
        seed = paint(picture, seed)
        $I0 = shot % 5
        coarseness = $I0
        coarseness *= 0.37
        coarseness += 0.21
        top = 0
next_top:
        left = 0
next_left:
        corner = top * SIDE
        corner += left
        load_block(picture, corner, block)
        transform_rows(block, scratch, forward)
        transform_rows(scratch, block, forward)
        $I0 = quantise(block, order, coarseness)
        bits += $I0
        transform_rows(block, scratch, backward)
        transform_rows(scratch, block, backward)
        $I0 = squared_error(picture, corner, block)
        error += $I0
        left += 8
        if left < SIDE goto next_left
        top += 8
        if top < SIDE goto next_top
        inc shot
        if shot < pictures goto next_shot

        $P0 = new 'ResizablePMCArray'
        push $P0, bits
        push $P0, error
        $S0 = sprintf "bits: %d\nsquared error: %d\n", $P0
        print $S0
.end
