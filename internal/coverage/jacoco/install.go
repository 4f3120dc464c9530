// Package jacoco measures the coverage of a running Java program. An [Agent] reads
// probes from the program, and a [Meter] turns them into JaCoCo's own counts.
package jacoco

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rummage-test/rummage/internal/hint"
)

// HomeVariable names the folder of JaCoCo's jars, where they are not the system's.
const HomeVariable = "RUMMAGE_JACOCO"

// Where Debian and Fedora keep JaCoCo and the bytecode library that it needs.
var systemFolders = []string{"/usr/share/java", "/usr/share/java/jacoco", "/usr/share/java/objectweb-asm"}

const agentName = "jacocoagent.jar"

// findJars returns the first match of each pattern that has one.
func findJars(patterns ...string) []string {
	folders := systemFolders
	if home := os.Getenv(HomeVariable); home != "" {
		folders = append([]string{home, filepath.Join(home, "lib")}, folders...)
	}
	var jars []string
	for _, pattern := range patterns {
		for _, folder := range folders {
			if matches, _ := filepath.Glob(filepath.Join(folder, pattern)); len(matches) > 0 {
				jars = append(jars, matches[0])
				break
			}
		}
	}
	return jars
}

func notInstalled() error {
	return hint.Add(errors.New("Java coverage needs JaCoCo, which is not installed"), //nolint:staticcheck // Java is a name.
		"Install the package libjacoco-java, or set %s to the folder that holds the jars of JaCoCo and ASM.", HomeVariable)
}

// WriteAgent puts JaCoCo's agent in a folder, and returns the path of the jar.
func WriteAgent(dir string) (string, error) {
	jars := findJars(agentName, "org.jacoco.agent.jar", "org.jacoco.agent-*.jar")
	if len(jars) == 0 {
		return "", notInstalled()
	}
	data, err := readAgent(jars[0])
	if err != nil {
		return "", fmt.Errorf("cannot read JaCoCo's agent from %s: %w", jars[0], err)
	}
	path := filepath.Join(dir, agentName)
	return path, os.WriteFile(path, data, 0o600)
}

// readAgent unpacks the agent where the jar is only its wrapper.
func readAgent(jar string) ([]byte, error) {
	if filepath.Base(jar) == agentName {
		return os.ReadFile(jar)
	}
	wrapper, err := zip.OpenReader(jar)
	if err != nil {
		return nil, err
	}
	defer func() { _ = wrapper.Close() }()
	return fs.ReadFile(wrapper, agentName)
}

// AgentFlag returns the Java option with which a program serves its probes on a
// port of loopback. The platform's own classes, which may be newer than the agent, are
// left as they are. Most are known by their loader, as apps have packages such as com.sun too.
func AgentFlag(jar string, port int) string {
	return fmt.Sprintf("-javaagent:%s=output=tcpserver,address=127.0.0.1,port=%d,excludes=jdk.*:sun.*:com.sun.tools.*,"+
		"exclclassloader=*.DelegatingClassLoader:*PlatformClassLoader", jar, port)
}
