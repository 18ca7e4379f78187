# Pictures whose columns are constant, so that their scores can be worked out by hand.

# strips FILE VALUE...: a grey TGA, 8 pixels high, with a strip 8 wide for each value.
strips() {
    local file=$1 row='' value
    shift
    mkdir -p "$(dirname "$file")"
    for value; do
        printf -v value '\\x%02x' "$value"
        row+=$value$value$value$value$value$value$value$value
    done
    printf -v value '\\x%02x' $((8 * $#))
    printf '%b' '\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00' "$value" '\x00\x08\x00\x08\x00' \
        "$row$row$row$row$row$row$row$row" >"$file"
}

# colours FILE: the RRGGBB at the middle of each strip.
colours() {
    local width
    width=$(od -An -tu1 -j19 -N1 "$1") # the low byte of a PNG's width
    ffmpeg -nostdin -v error -i "$1" -f rawvideo -pix_fmt rgb24 - |
        od -An -v -tx1 -w24 -j$((4 * 3 * width)) -N$((3 * width)) |
        awk '{ printf "%s%s", (NR > 1 ? " " : ""), $13 $14 $15 }'
}
