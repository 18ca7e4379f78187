# The fuzz targets, linked into a test that replays their corpus, and for scripts/fuzz to libFuzzer.
FUZZ_PARTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/fuzz/fuzz*.c)) \
	$(BUILD)/libcli.a $(BUILD)/libgrabar.a
# fuzz_video.c stands in for ffmpeg.
FUZZ_LINK = $(LINK) -Wl,--wrap=gr_process_start,--wrap=waitpid

$(BUILD)/obj/tests/fuzz/test_corpus.o tidy/tests/fuzz/test_corpus.c: ALL_CPPFLAGS += \
	-DGR_FUZZ_CORPUS='"$(CURDIR)/testdata/fuzz"'

$(BUILD)/tests/fuzz/test_corpus: $(BUILD)/obj/tests/fuzz/test_corpus.o $(FUZZ_PARTS)
	@mkdir -p $(@D)
	$(FUZZ_LINK) -lcmocka

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/libfuzzer.o $(FUZZ_PARTS)
	$(FUZZ_LINK) -fsanitize=fuzzer
