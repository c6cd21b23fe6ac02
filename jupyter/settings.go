package jupyter

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
)

type object = map[string]any

func startPage(notebook string) string { return "/lab/tree/" + url.PathEscape(notebook) }

// serverSettings make a server show dir, open the first notebook, and give a new one the named kernel.
func serverSettings(dir, first, kernel string) object {
	return object{
		"ServerApp":            object{"root_dir": dir, "default_url": startPage(first)},
		"LabApp":               object{"default_url": startPage(first), "log_level": "ERROR"},
		"MappingKernelManager": object{"default_kernel_name": kernel},
	}
}

// writeConfig writes a folder for JUPYTER_CONFIG_PATH, where settings outrank the user's own Jupyter files.
func writeConfig(config string, server object) error {
	for name, content := range map[string]object{
		"jupyter_server_config.json": server,
		"jupyter_lab_config.json":    server,
		// It would greet the reader with a question about news, and look for updates on the network.
		"labconfig/page_config.json": {"disabledExtensions": object{"@jupyterlab/apputils-extension:announcements": true}},
	} {
		path := filepath.Join(config, name)
		data, err := json.Marshal(content)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
