# Makes Shaarli in ./app from the Debian packages unpacked in $1.
from=$1
mkdir app data cache cache/tmp cache/cache cache/pagecache
(cd "$from/usr/share/shaarli" && cp -RL ./*.php application assets inc plugins tpl "$OLDPWD/app")
ln -s "$from/usr/share/shaarli/doc" ../cache/cache app

# Debian writes its system paths into the code.
sed -i "s|/usr/share/shaarli|$PWD/app|; s|/var/lib/shaarli|$PWD|; s|/var/cache/shaarli|$PWD/cache|" \
  app/index.php app/init.php app/application/config/ConfigManager.php

# It puts the server's port into links, and the sandbox's is not the one that browsers see.
sed -i '1s|$| $_SERVER["SERVER_PORT"] = parse_url("//" . $_SERVER["HTTP_HOST"], PHP_URL_PORT);|' app/init.php

# What the installer would write, without the features that need other hosts.
hash=$(php -r 'echo sha1("bench-password" . "admin" . "salt");')
cat >data/config.json.php <<END
<?php /*
{
  "credentials": {"login": "admin", "salt": "salt", "hash": "$hash"},
  "general": {"title": "Bookmarks", "timezone": "UTC", "retrieve_description": false},
  "updates": {"check_updates": false},
  "thumbnails": {"mode": "none"}
}
*/ ?>
END
