/** A registry that `push` publishes to. */
export interface OciSource {
  /** Such as `registry.example.com/acme/fleet`. */
  readonly repository: string;
  /** The tag that clusters follow. @default 'latest' */
  readonly tag?: string;
  /** Publishes at `<repository>:<cluster>-<tag>`, in place of `<repository>/<cluster>:<tag>`. @default false */
  readonly tagPerCluster?: boolean;
}

/** The git repository that holds `dist/`. */
export interface GitSource {
  /** Starts with `https://`, `http://` or `ssh://`. */
  readonly url: string;
  /** @default 'main' */
  readonly branch?: string;
  /** Where `dist/` is in the repository. @default 'dist' */
  readonly path?: string;
}

export type DeliverySource = { readonly oci: OciSource } | { readonly git: GitSource };

/** A sync object for each template, or `shards` for each template. */
export type Split = 'template' | { readonly shards: number };

export interface NameReference {
  readonly name: string;
}

/** How `dist/` reaches the clusters. */
export interface Delivery {
  readonly engine: 'flux' | 'argo';
  readonly source: DeliverySource;
  /** How often Flux looks for a change. Argo CD has one setting of its own for all Applications. @default '1m' */
  readonly interval?: string;
  /** `false` undoes the fleet's setting for one cluster. @default one sync object for the whole cluster */
  readonly split?: Split | false;
  /** Where the sync objects go. @default 'flux-system' or 'argocd' */
  readonly namespace?: string;
  /** The registry speaks plain HTTP. @default false */
  readonly insecure?: boolean;
  /** Flux: the Secret with the source's credentials. */
  readonly secretRef?: string | NameReference;
  /** Flux: the Secret with a registry's private CA. */
  readonly certSecretRef?: string | NameReference;
  /** Flux: the cloud whose workload identity opens the source. */
  readonly provider?: 'generic' | 'aws' | 'azure' | 'gcp' | 'github';
  /** Flux: decrypts what SOPS encrypted. */
  readonly decryption?: { readonly provider?: 'sops'; readonly secretRef?: string | NameReference };
  /** Argo CD: the cluster of this fleet on which it runs. `false` undoes the fleet's setting. @default the cluster itself */
  readonly hub?: string | false;
  /** Argo CD: the AppProject. @default 'default' */
  readonly project?: string;
  /** Argo CD: how it knows the cluster. @default the cluster's name on a hub, and otherwise its own cluster */
  readonly destination?: { readonly name: string } | { readonly server: string };
}
