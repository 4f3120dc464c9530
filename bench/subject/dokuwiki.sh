# Makes a wiki in ./app from the Debian packages unpacked in $1.
from=$1
cp -a "$from/usr/share/dokuwiki" app
cd app
rm .htaccess lib/tpl lib/plugins inc/preload.php install.php
cp -a "$from/var/lib/dokuwiki/lib/." lib
cp -a "$from/var/lib/dokuwiki/data" data
cp -a "$from/etc/dokuwiki" conf

# Debian writes its system paths into the code.
sed -i "s|'/usr/share/|'$from/usr/share/|" lib/exe/js.php lib/exe/jquery.php inc/load.php inc/parserutils.php vendor/composer/autoload_*.php
sed -i "s|'/var/lib/dokuwiki/data'|'./data'|" conf/dokuwiki.php

# These need other hosts.
(cd lib/plugins && rm -r extension popularity authad authldap authpdo)
sed -i '/{{rss>/d' data/pages/wiki/syntax.txt

# The installer would end on this page.
cp data/pages/wiki/welcome.txt data/pages/start.txt

rm conf/acl.auth.php conf/users.auth.php
printf '*\t@ALL\t8\n' >conf/acl.auth.php
php -r 'echo "admin:", password_hash("bench-password", PASSWORD_BCRYPT, ["cost" => 4]), ":Admin:admin@example.com:admin,user\n";' >conf/users.auth.php
cat >conf/local.php <<'END'
<?php
$conf['title'] = 'Wiki';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
END
