# For the tutorials: a file in place of the webcam, no screen, and curl in place of the reader.

ffmpeg() {
    local words=" $* "
    [[ $words == *" /dev/video0 "* ]] || {
        command ffmpeg "$@"
        return
    }
    # shellcheck disable=SC2086
    command ffmpeg ${words/-f v4l2*video0/-re -ss 1 -t 0.5 -i clip.mp4}
}

ffplay() {
    tee shown.ivf | SDL_VIDEODRIVER=dummy SDL_AUDIODRIVER=dummy command ffplay -autoexit "$@"
}

# A command that writes no file is a server: fetch its page, and stop it.
visit() {
    local address server
    [[ " $* " != *" -o "* ]] || {
        command "$@"
        return
    }
    coproc { exec "$@"; }
    server=$COPROC_PID
    read -r address <&"${COPROC[0]}"
    curl -fsS --noproxy '*' -o "served-by-$1.html" "$address" || true
    kill "$server"
    wait "$server"
}

grabar-label() { visit grabar-label "$@"; }
grabar-view() { visit grabar-view "$@"; }
