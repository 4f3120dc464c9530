<?php
// Runs before every request, as auto_prepend_file. It keeps what pcov has seen in
// the file that COVERAGE_FILE names, and serves that as LCOV at /__coverage.
(function () {
    $store = fopen(getenv('COVERAGE_FILE') ?: sys_get_temp_dir() . '/coverage.json', 'c+');
    $load = function () use ($store) {
        flock($store, LOCK_EX);
        return json_decode(stream_get_contents($store), true) ?: [];
    };
    if (($_SERVER['REQUEST_URI'] ?? '') === '/__coverage') {
        foreach ($load() as $file => $lines) {
            echo "SF:$file\n";
            foreach ($lines as $line => $ran) echo "DA:$line,$ran\n";
            echo "end_of_record\n";
        }
        exit;
    }
    $save = function () use ($store, $load) {
        \pcov\stop();
        $all = $known = $load();
        foreach (array_diff_key(\pcov\collect(), [__FILE__ => true]) as $file => $lines) {
            foreach ($lines as $line => $state) $all[$file][$line] = max($all[$file][$line] ?? 0, $state);
        }
        if ($all !== $known) {
            ftruncate($store, 0);
            rewind($store);
            fwrite($store, json_encode($all));
        }
        fclose($store);
    };
    // Registered at shutdown, it comes after the app's own shutdown functions.
    register_shutdown_function(fn () => register_shutdown_function($save));
    \pcov\start();
})();
